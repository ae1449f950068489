"""Where arguments come from: users' tables, FOLIO, and the generators."""
