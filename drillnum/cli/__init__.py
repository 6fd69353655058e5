"""The command line: one module per command. All printing happens here."""
