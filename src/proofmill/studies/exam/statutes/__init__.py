"""The open-book exam: statutes, their retrieval, and the articles that a reply cites."""
