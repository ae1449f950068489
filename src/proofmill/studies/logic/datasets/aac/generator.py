"""Generates arguments from the AAC authors' config, with its schemes, templates and domains."""

import re
from dataclasses import replace
from random import Random
from typing import NamedTuple

from proofmill.errors import Problem, plural
from proofmill.studies.logic.datasets.aac.config import (
    PLACEHOLDER,
    ConfigDomain,
    ConfigScheme,
    CorpusConfig,
    read_form,
)
from proofmill.studies.logic.datasets.aac.statements import Statement, Term, follows, gold_formulas
from proofmill.studies.logic.datasets.built_in.generator import Maker
from proofmill.studies.logic.datasets.built_in.wording import sentence, with_article
from proofmill.studies.logic.datasets.samples import VALID, Twins, new_sample, with_twin

MAX_PREDICATES = 8

_SLOT = re.compile(r"(\ban? )?\$\{(\w+)\}")
_LAST_PREDICATE = re.compile(r"\b(not )?((?:being )?an? \$\{(\w+)\})(?=[^$]*$)")


class _UnusableScheme(Exception):
    """A scheme of the config cannot be used. The message says why, and how to fix it."""


class _Phrasing(NamedTuple):
    """A statement and one template for it, both in the scheme's letters."""

    statement: Statement
    template: str


class _Wordings(NamedTuple):
    """Every way to word one scheme in one domain."""

    domain: ConfigDomain
    premises: list[list[_Phrasing]]
    conclusions: list[tuple[_Phrasing, _Phrasing]]


def config_makers(config: CorpusConfig, name: str) -> tuple[dict[str, Maker], list[Problem]]:
    """A maker for each usable scheme, by id, and a problem for each one that is left out."""
    makers: dict[str, Maker] = {}
    problems = []
    for number, scheme in enumerate(config.formal_argument_schemes):
        try:
            if scheme.id in makers:
                raise _UnusableScheme("its id is used twice. Give it one of its own")
            makers[scheme.id] = _maker(config, scheme)
        except _UnusableScheme as reason:
            place = f"key formal_argument_schemes[{number}]"
            problems.append(Problem(name, place, f"'{scheme.id}' is left out: {reason}."))
    if unfit := _unfit_templates(config):
        message = (
            f"left out {plural(len(unfit), 'template')} whose placeholders are not the formula's, "
            f"such as '{unfit[0]}' Mend the placeholders to have them used."
        )
        problems.append(Problem(name, "", message, warning=True))
    return makers, problems


def _unfit_templates(config: CorpusConfig) -> list[str]:
    forms = {form for scheme in config.formal_argument_schemes for form, _ in scheme.scheme}
    return [
        template
        for table in (config.general, config.persons, config.things)
        for form, templates in table.items()
        for template in templates
        if form in forms and not _fits(template, form)
    ]


def _fits(template: str, form: str) -> bool:
    return set(PLACEHOLDER.findall(template)) == set(PLACEHOLDER.findall(form))


def _maker(config: CorpusConfig, scheme: ConfigScheme) -> Maker:
    statements = [_statement(form, letters) for form, letters in scheme.scheme]
    predicates = sorted({letter for each in statements for letter in each.letters})
    individuals = sorted({each.individual for each in statements if each.individual})
    if len(predicates) > MAX_PREDICATES:
        raise _UnusableScheme(f"it has more than {MAX_PREDICATES} predicates. Shorten it")
    *premises, conclusion = statements
    if not follows(premises, conclusion):
        raise _UnusableScheme("its conclusion does not follow. List valid schemes only")
    flippable = {x for x in conclusion.letters if not follows(premises, conclusion.flipped(x))}
    # Templates differ by a domain's type alone, and a config may have hundreds of domains.
    wordings = {
        kind: _wordings(config, scheme, statements, domain, flippable)
        for kind, domain in {each.type: each for each in config.domains}.items()
    }
    choices = [
        found._replace(domain=domain)
        for domain in config.domains
        if len(set(domain.subjects)) >= len(individuals)
        and len(set(domain.objects)) >= len(predicates) + len(individuals)
        and (found := wordings[domain.type])
    ]
    if not choices:
        raise _UnusableScheme(
            "no domain can put it into words. It needs an object for each placeholder and a "
            "template for each formula, and negating the conclusion's last 'a ${…}' must make the "
            "argument invalid"
        )

    def make(rng: Random) -> Twins:
        wordings = rng.choice(choices)
        names = _draw_names(wordings.domain, predicates, individuals, rng)
        return _make_twins(config, scheme, wordings, names, rng)

    return make


def _statement(form: str, letters: dict[str, str]) -> Statement:
    if unset := sorted(set(PLACEHOLDER.findall(form)) - set(letters)):
        raise _UnusableScheme(f"'{form}' has no value for '{unset[0]}'. Add one")
    statement = read_form(form).substituted({old: Term(new) for old, new in letters.items()})
    return replace(statement, about=letters[statement.about]) if statement.individual else statement


def _wordings(
    config: CorpusConfig,
    scheme: ConfigScheme,
    statements: list[Statement],
    domain: ConfigDomain,
    flippable: set[str],
) -> _Wordings | None:
    *premises, endings = (
        [
            _Phrasing(statement, _with_articles(_relettered(template, letters), statement))
            for template in config.templates(form, domain)
            if _fits(template, form)
        ]
        for statement, (form, letters) in zip(statements, scheme.scheme, strict=True)
    )
    pairs = [(each, twin) for each in endings if (twin := _flipped(each, flippable))]
    # A trailing "too" or "either" would suit only one of the twins.
    pairs = [pair for pair in pairs if pair[0].template.endswith("}.")] or pairs
    return _Wordings(domain, premises, pairs) if pairs and all(premises) else None


def _relettered(template: str, letters: dict[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: f"${{{letters[found[1]]}}}", template)


def _with_articles(template: str, statement: Statement) -> str:
    """Some of the authors' templates lack the "a" before a predicate."""
    for letter in statement.letters:
        template = template.replace(f" is ${{{letter}}}", f" is a ${{{letter}}}")
    return template


def _flipped(conclusion: _Phrasing, flippable: set[str]) -> _Phrasing | None:
    """Negates the predicate that is mentioned last, in both the words and the formula."""
    template = conclusion.template
    last = _LAST_PREDICATE.search(template)
    if not last or last[3] not in flippable or PLACEHOLDER.findall(template).count(last[3]) > 1:
        return None
    opposite = last[2] if last[1] else f"not {last[2]}"
    return _Phrasing(
        conclusion.statement.flipped(last[3]),
        template[: last.start()] + opposite + template[last.end() :],
    )


def _draw_names(
    domain: ConfigDomain, predicates: list[str], individuals: list[str], rng: Random
) -> dict[str, str]:
    subjects = rng.sample(list(dict.fromkeys(domain.subjects)), len(individuals))
    others = [name for name in dict.fromkeys(domain.objects) if name not in subjects]
    phrases = [
        _filled(rng.choice(domain.relations), {"name": name})
        for name in rng.sample(others, len(predicates))
    ]
    return dict(zip(individuals + predicates, subjects + phrases, strict=True))


def _filled(template: str, names: dict[str, str]) -> str:
    return _SLOT.sub(lambda s: with_article(names[s[2]]) if s[1] else names[s[2]], template)


def _make_twins(
    config: CorpusConfig,
    scheme: ConfigScheme,
    wordings: _Wordings,
    names: dict[str, str],
    rng: Random,
) -> Twins:
    def worded(lead: str, template: str) -> str:
        # Lowered before it is filled, so that a name at the start keeps its capital.
        return sentence(lead, _filled(template[0].lower() + template[1:], names))

    count = len(wordings.premises)
    premises = [rng.choice(options) for options in rng.sample(wordings.premises, count)]
    leads = rng.choice([x for x in config.premise_intros if len(x) >= count] or [[""] * count])
    opening = rng.choice(wordings.domain.intros or [""])
    start = [worded(lead, each.template) for lead, each in zip(leads, premises, strict=False)]
    last_lead = rng.choice(config.conclusion_indicators)

    def written(conclusion: _Phrasing) -> tuple[str, str]:
        text = " ".join([opening, *start, worded(last_lead, conclusion.template)]).lstrip()
        return text, gold_formulas([p.statement for p in premises], conclusion.statement, names)

    conclusion, flipped = rng.choice(wordings.conclusions)
    text, formulas = written(conclusion)
    valid = new_sample(
        text,
        VALID,
        scheme_id=scheme.id,
        schema=scheme.base_scheme_group,
        variant=scheme.scheme_variant,
        domain=wordings.domain.id,
        opening=opening or None,
        formulas=formulas,
    )
    return with_twin(valid, *written(flipped))
