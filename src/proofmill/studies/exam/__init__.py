"""The bar exam study: whole questions from the Ministry's PDFs, scored by the official rules."""
