"""The HTML report and its figures. Studies declare `parts`; `page` puts them together."""
