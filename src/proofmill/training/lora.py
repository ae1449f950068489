"""LoRA training, with the loss on the answer alone."""

import math
import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from proofmill.errors import UserError, plural
from proofmill.files import replacing, write_atomically
from proofmill.toolchain.checkpoints import SERVING_FILE, files_of
from proofmill.training.chat import Chat, Encoded
from proofmill.training.protocol import Loss, Progress, Report, TrainingOrder
from proofmill.training.split import batches, split

_CHECKPOINT_SECONDS = 30
"""Seconds between checkpoints."""
_VALIDATIONS = 4
"""Measurements of the validation loss, after the one at the start."""
_WARM_UP_SHARE = 0.03


def train(order: TrainingOrder, tell: Callable[[Progress], None]) -> None:
    """Train from the last checkpoint on, and write the merged model and its report."""
    chat = Chat(transformers.AutoTokenizer.from_pretrained(order.base))
    learner = _Learner(order)
    encoded = {each.item_id: chat.encode(each.messages) for each in order.examples}
    context = min(order.context, learner.longest_context or order.context)
    lengths = {item_id: len(each.tokens) for item_id, each in encoded.items()}
    too_long = {item_id: length for item_id, length in lengths.items() if length > context}
    if len(too_long) == len(encoded):
        raise UserError(
            f"every example is longer than the context of {context:,} tokens. "
            "Raise the base model's `context`."
        )
    training, validation = split([each for each in encoded if each not in too_long], order.recipe)
    schedule = batches(training, order.recipe)
    report = Report(too_long=too_long, context=context)

    checkpoint = order.folder / "checkpoint.pt"
    report.losses = learner.restore(checkpoint)
    done, seen = (report.losses[-1].step, report.losses[-1].examples) if report.losses else (0, 0)
    note = f"{plural(len(training), 'example')} on the {learner.device_name}"
    note += f", resuming from step {done:,}" if done else ""
    tell(Progress(step=done, steps=len(schedule), note=note))

    def validate(step: int) -> None:
        if validation:
            loss = learner.measure([encoded[each] for each in validation])
            report.losses.append(Loss(split="validation", step=step, examples=seen, loss=loss))

    if not done:
        validate(0)
    saved_at = -math.inf
    for step, batch in enumerate(schedule[done:], done + 1):
        rate = order.recipe.learning_rate * _share_of_peak(step, len(schedule))
        loss = learner.learn([encoded[each] for each in batch], rate)
        if not math.isfinite(loss):
            raise UserError(f"the loss became {loss} at step {step}. Lower `learning_rate`.")
        seen += len(batch)
        report.losses.append(Loss(split="train", step=step, examples=seen, loss=loss))
        if step % math.ceil(len(schedule) / _VALIDATIONS) == 0 or step == len(schedule):
            validate(step)
        if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            learner.save(checkpoint, report.losses)
            saved_at = time.monotonic()
        tell(Progress(step=step, steps=len(schedule)))

    learner.write_merged(order.folder)
    # The base's own settings, since Ollama misreads those that transformers 5 writes.
    for file in files_of(order.base):
        if file.suffix != ".safetensors":
            shutil.copyfile(file, order.folder / file.name)
    write_atomically(order.folder / SERVING_FILE, chat.modelfile())
    write_atomically(order.report, report.model_dump_json())
    checkpoint.unlink(missing_ok=True)


def _share_of_peak(step: int, steps: int) -> float:
    """The learning rate at `step` as a share of its peak: a warm-up, then an even fall to 0."""
    warm_up = math.ceil(steps * _WARM_UP_SHARE)
    return min(step / warm_up, (steps + 1 - step) / (steps + 1 - warm_up))


class _Learner:
    """The base model with its adapter and optimizer.

    It takes one example at a time, so nothing is padded and memory is that of the longest.
    """

    def __init__(self, order: TrainingOrder) -> None:
        if order.threads:
            torch.set_num_threads(order.threads)
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self.device_name = "CPU" if self._device == "cpu" else "GPU"
        use_bfloat16 = torch.cuda.is_available() and torch.cuda.is_bf16_supported()
        base = transformers.AutoModelForCausalLM.from_pretrained(
            order.base,
            dtype=torch.bfloat16 if use_bfloat16 else torch.float32,
            use_safetensors=True,
        )
        self.longest_context: int | None = getattr(base.config, "max_position_embeddings", None)
        torch.manual_seed(order.recipe.seed)
        rank = order.recipe.rank
        adapter = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
        # Left in evaluation mode: without dropout, a checkpoint needs no random state.
        self._model = peft.get_peft_model(base, adapter).to(self._device).eval()
        self._trained = [each for each in self._model.parameters() if each.requires_grad]
        self._optimizer = torch.optim.AdamW(self._trained, weight_decay=0, fused=True)

    def learn(self, batch: Sequence[Encoded], rate: float) -> float:
        """Make one update, and return the mean loss per answer token."""
        tokens, mean = sum(each.answer_length for each in batch), 0.0
        for example in batch:
            share = self._summed_loss(example) / tokens
            share.backward()
            mean += share.item()
        torch.nn.utils.clip_grad_norm_(self._trained, 1.0)
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()
        self._optimizer.zero_grad()
        return mean

    def measure(self, examples: Sequence[Encoded]) -> float:
        """The mean loss per answer token, without an update."""
        with torch.no_grad():
            total: float = sum(self._summed_loss(each).item() for each in examples)
        return total / sum(each.answer_length for each in examples)

    def save(self, checkpoint: Path, losses: Sequence[Loss]) -> None:
        state = {
            "adapter": peft.get_peft_model_state_dict(self._model),
            "optimizer": self._optimizer.state_dict(),
            "losses": [each.model_dump() for each in losses],
        }
        with replacing(checkpoint) as temporary, temporary.open("wb") as file:
            torch.save(state, file)

    def restore(self, checkpoint: Path) -> list[Loss]:
        """Load the checkpoint, if there is one, and return the losses up to it."""
        if not checkpoint.exists():
            return []
        try:
            state = torch.load(checkpoint, map_location=self._device, weights_only=True)
        except Exception as error:  # torch has no one type for a damaged file.
            raise UserError(f"{checkpoint} is damaged. Delete it to train again.") from error
        peft.set_peft_model_state_dict(self._model, state["adapter"])
        self._optimizer.load_state_dict(state["optimizer"])
        return [Loss(**each) for each in state["losses"]]

    def write_merged(self, folder: Path) -> None:
        # Ollama would convert to float16 anyway, and bfloat16 would round small updates away.
        self._model.merge_and_unload().to(torch.float16).save_pretrained(folder)

    def _summed_loss(self, example: Encoded) -> Any:
        tokens, length = torch.tensor(example.tokens, device=self._device), example.answer_length
        output = self._model(input_ids=tokens[None, :-1], logits_to_keep=length, use_cache=False)
        logits = output.logits[0, -length:].float()
        return torch.nn.functional.cross_entropy(logits, tokens[-length:], reduction="sum")
