# Added to the task where a reply reasons before it answers.
filter_list:
  - name: last_answer
    filter:
      - function: regex
        regex_pattern: "Answer: (True|False)"
        group_select: -1
      - function: take_first
