"""What `export pairs` gives: each theorem and step beside its translation."""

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
