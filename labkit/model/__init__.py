"""What a lab is: declarations over names, with no openpyxl and no cell addresses."""
