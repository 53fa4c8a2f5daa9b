"""What the text formats share: sources, blocks of lines, and rows as text."""
