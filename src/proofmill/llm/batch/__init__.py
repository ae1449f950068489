"""Sends requests through a provider's Batch API.

Requests that are waiting at the same time go as one batch, which is split if it is too large.
Batched and ordinary requests share the cache.

- If the run is interrupted or killed, its batches go on. The next run that asks a model collects
  them, using the records in `cache/batches/`, and pays for none twice.
- If the config has changed in between, the answers are still collected, provided that some model in
  it names the same server. The run does not wait for a batch that it no longer needs.
- If a batch expires or is cancelled, its answers are kept. Its other requests count as failed, and
  the next run sends them.
- If a batch exceeds the provider's queue limit, its requests are sent in smaller batches, one after
  another.
- A budget counts the batches in flight, including those of earlier runs. A tight budget therefore
  gives several smaller batches in a row, and a token cap reduces their number.
"""
