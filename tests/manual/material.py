"""What several pages take as given."""

import json

ARGUMENTS = """\
id,number,text,label
rain-1,1,If it rains the street is wet. It rains. So the street is wet.,True
rain-2,2,If it rains the grass is wet. The grass is wet. So it rains.,False
"""
TAUTOLOGY = (
    '{"premises": [{"predicate": "P", "args": [{"const": "a"}]}],'
    ' "conclusion": {"predicate": "P", "args": [{"const": "a"}]}}'
)


def add_experiment(page, name, models, methods):
    page.write("arguments.csv", ARGUMENTS)
    page.configure(f"""
        [logic.{name}]
        source = "arguments.csv"
        columns = {{ id = "id" }}
        models = {json.dumps(models)}
        methods = {json.dumps(methods)}
    """)


def rows(page, query):
    return [tuple(row.values()) for row in json.loads(page.sql(query))]


def printed_rows(page, part):
    """The rows that the page's own query gave."""
    [out] = (out for query, out in page.printed.items() if part in query)
    return json.loads(out)
