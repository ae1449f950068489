"""Gathers questions from PDFs and tables, and splits them into training and test years."""
