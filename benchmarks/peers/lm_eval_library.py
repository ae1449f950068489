"""What `lm-eval run` does, less its indexing of the built-in tasks, which no flag turns off."""

import sys

from lm_eval import simple_evaluate
from lm_eval.loggers import EvaluationTracker
from lm_eval.tasks import TaskManager

if __name__ == "__main__":
    tracker = EvaluationTracker(output_path="results")
    results = simple_evaluate(
        model="local-chat-completions",
        model_args=sys.argv[1],
        tasks=["arguments"],
        task_manager=TaskManager(include_path=".", include_defaults=False),
        apply_chat_template=True,
        use_cache="cache/replies",
        log_samples=True,
        evaluation_tracker=tracker,
    )
    samples = results.pop("samples")
    tracker.save_results_aggregated(results=results, samples=samples)
    tracker.save_results_samples(task_name="arguments", samples=samples["arguments"])
