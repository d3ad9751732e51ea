"""The numbers: pure functions over frozen dataclasses, with no spreadsheet in sight."""
