"""The parts that the screens are built from: forms, dialogs, tables, and boxes that follow the session."""
