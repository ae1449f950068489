"""What `export pairs` gives: each theorem and step beside its translation.

There is a line for each theorem and step of the newest results whose status is `ok`. Every line has
every key, and `experiment`, `model`, `method`, `repeat`, `file` and `theorem` say where it comes
from.

| Key | If `level` is `theorem` | If `level` is `step` |
|---|---|---|
| `formal` | The declaration | The tactic |
| `informal` | The proof in words | The explanation |
| `formal_statement`, `informal_statement` | The statement in Lean, and in words | null |
| `step`, `goals_before`, `goals_after` | null | As in `lean_steps` |
"""

PAIRS = """
    select
        'theorem' as level, experiment, model, method, repeat, file, theorem,
        null::bigint as step, source as formal, proof as informal,
        formal_statement, statement as informal_statement,
        null::varchar as goals_before, null::varchar as goals_after
    from informal_proofs join lean_theorems using (experiment, file, theorem)
    where informal_proofs.status = 'ok'
    union all by name
    select
        'step' as level, experiment, model, method, repeat, file, theorem,
        step, tactic as formal, explanation as informal, goals_before, goals_after
    from step_explanations join lean_steps using (experiment, file, theorem, step)
    where step_explanations.status = 'ok'
    order by experiment, model, method, repeat, file, theorem, step nulls first
"""
