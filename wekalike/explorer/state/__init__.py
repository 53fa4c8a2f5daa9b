"""What the user has done in the Explorer, and the work behind it. Nothing here knows of the browser."""
