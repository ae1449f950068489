"""The cache of replies, and its export, import and salvage.

The cache holds raw responses, so a release that reads them better needs no new requests. A request
is sent again only if its prompt has changed. After an upgrade from the first release, that affects:

- a `+repair` turn, if the parser's message is new or has changed;
- a turn of `+repair`, `+verify`, `multi_agent` or the Lean study that quotes a reply in which
  reasoning or end tokens had been left, since its old prompt showed those to the model;
- a Lean prompt that was cut short or wrong, or that lacked a definition or a lemma that the step
  used, and the summaries and verdicts that depend on its reply;
- each Lean definition, which is a new request.

An imported label stays with the text that it judged, so a Lean step with a new explanation needs a
new label. Proofs inside instances and structures count as theorems, so `limit` may keep a different
subset than the first release did.
"""
