task: arguments
dataset_path: json
dataset_kwargs:
  data_files:
    test: prompts.jsonl
test_split: test
output_type: generate_until
doc_to_text: prompt
doc_to_target: label
generation_kwargs:
  until: []
  do_sample: false
  temperature: 0
metric_list:
  - metric: exact_match
    aggregation: mean
    higher_is_better: true
metadata:
  version: 1
