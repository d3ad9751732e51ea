"""Tables as people save them: text, separators, title rows and number spellings."""
