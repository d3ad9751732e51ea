import os

# As the command line does, and before any test imports openpyxl, so that tests and workers write the same bytes.
os.environ["OPENPYXL_LXML"] = "False"
