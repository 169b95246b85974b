"""Documents, slides and workbooks from Microsoft Office and LibreOffice."""
