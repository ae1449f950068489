"""The tables that the logic study's stages fill."""

from proofmill.extend.evaluation.standard import VERIFICATION
from proofmill.warehouse.schema import (
    BOOLEAN,
    CELL,
    CELL_KEY,
    EXPERIMENT,
    INTEGER,
    INTEGERS,
    REPEAT,
    STATUS,
    TEXT,
    Column,
    Table,
)

_SAMPLE_ID = Column(
    "sample_id", TEXT, "The source's id if `columns` maps one, or else a hash of the text."
)

SAMPLES = Table(
    "logic_samples",
    "One row per argument.",
    (
        EXPERIMENT,
        _SAMPLE_ID,
        Column(
            "pair_id", TEXT, "Shared by a valid argument and its invalid twin, or by a triplet."
        ),
        Column("scheme_id", TEXT, "Which of AAC's 71 schemes it follows, if known."),
        Column("schema", TEXT, "The scheme's family, one of eight, such as Modus barbara."),
        Column("variant", TEXT, "base_scheme, negation_variant, complex_predicates or de_morgan."),
        Column("term_group", TEXT, "two_term or one_term, for the schemes that are compared so."),
        Column("domain", TEXT, "The subject matter that its words come from."),
        Column("opening", TEXT, "The words before the first premise, if any."),
        Column("text", TEXT, "The argument as the model sees it."),
        Column("label", TEXT, "True if the conclusion follows. For the rest, see label_count."),
        Column(
            "label_count",
            INTEGER,
            "2: any other is False. 3: False if its negation follows, and Uncertain otherwise.",
        ),
        Column("gold", TEXT, "Its formulas in JSONFOL, where they are known."),
        Column("gold_text", TEXT, "Its formulas as FOLIO writes them, readable or not."),
        Column("origin", TEXT, "The file and line of a FOLIO record."),
        Column(
            "cluster_id",
            TEXT,
            "Shared by related arguments: twins, those from the same premises, or a source's "
            "cluster. Null in rows of the first release, where pair_id stands in.",
        ),
        Column(
            "depth",
            INTEGER,
            "The steps in its chain, each of which takes one more premise. This column and those "
            "below are filled by `generate` alone.",
        ),
        Column("language", TEXT, "en or ja."),
        Column(
            "chain", INTEGERS, "The numbers of its chain's premises, in the order of their use."
        ),
        Column(
            "edit_kind",
            TEXT,
            "How its triplet's problems differ: in a term, negation, connective, quantifier, "
            "relation, individual or direction.",
        ),
        Column("edit_distance", INTEGER, "The steps from the edited premise to the conclusion."),
        Column("edit", TEXT, "Its version of that premise."),
        Column(
            "belief", TEXT, "With ordinary names, the conclusion agrees or clashes with belief."
        ),
        Column(
            "seed", TEXT, "What it was drawn from: `seed`, and with `fresh` a slash and the period."
        ),
        Column("distractors", INTEGER, "The setting of `generate` that it was made with."),
    ),
    key=("experiment", "sample_id"),
    split_by="sample_id",
)

_GOLD_COLUMNS = ("experiment", "sample_id", "label", "label_count", "gold", "gold_text")

GOLD_FORMULAS = Table(
    "_logic_gold",
    "One row per argument. It holds no line number, so moving an argument changes nothing.",
    tuple(each for each in SAMPLES.columns if each.name in _GOLD_COLUMNS),
    key=SAMPLES.key,
    internal=True,
    split_by="sample_id",
)

# The first release has no cluster_id, and its tables can be read before any later run.
CLUSTERED_SAMPLES = """(
    select *, coalesce(cluster_id, pair_id) as cluster
    from (from logic_samples union all by name select null::text as cluster_id where false)
)"""

ANSWERS = Table(
    "logic_answers",
    "One row per answer. Its prompt and reply are in llm_calls, where item_id is the sample_id.",
    (
        *CELL,
        REPEAT,
        _SAMPLE_ID,
        STATUS,
        Column(
            "verdict",
            TEXT,
            "Z3's verdict: entailed, contradicted, undetermined, inconsistent or unknown.",
        ),
        Column("predicted", TEXT, "The label that the answer gives; null unless the status is ok."),
        Column("correct", BOOLEAN, "Whether that is the right label; null if the request failed."),
        Column("translation", TEXT, "The model's translation, in JSONFOL whatever the method."),
        Column("countermodel", TEXT, "A case with true premises and a false conclusion."),
        Column(
            "fault_path", TEXT, "Where an unparsed translation goes wrong: a path, or a column."
        ),
        Column(
            "detail", TEXT, "Why it is unparsed or an error; the votes; how odd names were read."
        ),
        Column("first_predicted", TEXT, "The label that was given before verification."),
        VERIFICATION,
    ),
    key=(*CELL_KEY, "sample_id"),
    split_by="sample_id",
)
