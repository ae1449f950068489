"""What the built-in arguments talk about. Every name is put together from syllables."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Domain:
    """A topic for arguments. Each string of choices is separated by commas."""

    name: str
    of_people: bool
    openings: tuple[str, ...]
    relations: str  # each takes a name: "patron of"
    name_forms: str  # what the relations lead to; `*` stands for an invented word
    kinds: str  # nouns that stand alone
    individual_forms: str = "*, * *"


DOMAINS = (
    Domain(
        "orchestra",
        True,
        ("These notes concern an imaginary music festival.", "On the musicians of one town:"),
        "accompanist of, understudy for, patron of, duet partner of, copyist for, biographer of, "
        "page turner for, agent of, imitator of, former landlord of",
        "*, * *, * of *, Maestro *",
        "cellist, oboist, composer, piano tuner, alto, conductor, organ builder, harpist",
    ),
    Domain(
        "harbour",
        True,
        ("A harbour office keeps track of its crews.", "Some statements about seafarers:"),
        "deckhand on, part-owner of, passenger on, insurer of, former captain of, engineer on, "
        "supplier to, inspector of, cook on, stowaway on",
        "the *, the * Star, the Pride of *, the * II",
        "diver, lighthouse keeper, sailmaker, customs officer, navigator, oyster farmer",
    ),
    Domain(
        "towns",
        True,
        ("The setting is a made-up province.", "A census clerk reasons as follows:"),
        "resident of, native of, visitor to, taxpayer in, honorary citizen of, commuter to, "
        "landowner in, envoy to, historian of, exile from",
        "*, Upper *, * Bridge, Port *, *-on-Sea",
        "beekeeper, locksmith, early riser, cyclist, volunteer, allotment holder, midwife",
    ),
    Domain(
        "business",
        True,
        ("The firms named here are fictional.", "From the notes of a trade fair:"),
        "employee of, shareholder in, creditor of, adviser to, customer of, auditor of, "
        "co-founder of, apprentice at, subcontractor to, long-term tenant of",
        "* Ltd, * & *, * Logistics, * Foods, the * Group",
        "accountant, freelancer, union delegate, exporter, notary, patent holder, economist",
    ),
    Domain(
        "saga",
        True,
        ("The characters below come from an unwritten saga.", "A storyteller sets out her plot:"),
        "rival of, heir of, ally of, captive of, herald of, sworn enemy of, guest of, debtor of, "
        "bodyguard of, neighbour of, rescuer of, namesake of",
        "*, * the Bold, * the Younger, * of *, Queen *",
        "archer, outlaw, minstrel, shepherd, oath breaker, healer, pilgrim, giant",
        "*, * of *, * the Quiet",
    ),
    Domain(
        "software",
        False,
        ("An engineer surveys a code base.", "About the modules of an imaginary system:"),
        "dependency of, plug-in for, fork of, replacement for, wrapper around, component of, "
        "extension of, client of, early prototype of",
        "*, *DB, * Server, Open*, * 2",
        "compiler, library, background service, test harness, device driver, parser",
        "*, * Core, * Lite",
    ),
    Domain(
        "museum",
        False,
        ("A curator is sorting an invented collection.", "From a museum's storeroom:"),
        "gift from, copy of a work by, loan from, portrait of, purchase from, tribute to, "
        "heirloom of, bequest from, commission for",
        "* *, the * family, Countess *, the Abbot of *",
        "engraving, forgery, miniature, oil painting, unsigned work, tapestry, antique",
        "the * Panel, the * Scroll, Exhibit *",
    ),
    Domain(
        "rivers",
        False,
        ("The waters on this map are imaginary.", "A surveyor reports on a valley:"),
        "tributary of, outlet of, source of water for, boundary of, feeder of, trade route to, "
        "flood risk to, landmark near",
        "Lake *, the * Marshes, * Reservoir, the * Basin",
        "canal, salmon river, tidal stream, protected habitat, mill race, underground stream",
        "the *, * Brook, the Little *",
    ),
)

_STARTS = (
    "Al Bar Bel Cal Cor Dun Dra El Esk Fen Fal Gar Gil Hal Hes Il Is Jor Kel Kir Lan Lor Mar Mor "
    "Nev Nor Ol Or Pel Pra Quil Ran Ros Sel Sor Tam Thra Ul Val Vin Wen Wyn Yar Zan Zel"
)
_MIDDLES = "a e i o u an en ar or il ath em ov ud is"
_ENDS = "bek da dor fi gan lin lo mir mund na nix phon quist ra rik sa ven tes thy ton via wick"
_SHARE_OF_KINDS = 0.2


def draw_predicates(domain: Domain, count: int, rng: Random) -> list[str]:
    """Different noun phrases, without articles."""
    phrases: dict[str, None] = {}
    while len(phrases) < count:
        if rng.random() < _SHARE_OF_KINDS:
            phrases[_one_of(domain.kinds, rng)] = None
        else:
            phrases[f"{_one_of(domain.relations, rng)} {draw_name(domain, rng)}"] = None
    return list(phrases)


def draw_name(domain: Domain, rng: Random) -> str:
    return _name(domain.name_forms, rng)


def draw_individual(domain: Domain, rng: Random) -> str:
    return _name(domain.individual_forms, rng)


def _name(forms: str, rng: Random) -> str:
    return "".join(_word(rng) if sign == "*" else sign for sign in _one_of(forms, rng))


def _word(rng: Random) -> str:
    return "".join(rng.choice(syllables.split()) for syllables in (_STARTS, _MIDDLES, _ENDS))


def _one_of(listing: str, rng: Random) -> str:
    return rng.choice(listing.split(", "))
