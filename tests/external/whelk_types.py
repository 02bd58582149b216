"""Prints the types that whelk derives, one `individual<TAB>class` a line.

Usage: whelk_types.py ONTOLOGY.ofn

py-whelk only classifies, so each individual becomes a class and each link an
existential. That keeps the types exact as long as the ontology has no nominals,
no hasSelf and no ranges on linking properties. The input has one axiom a line,
as ontopic writes it. whelk's own time goes to standard error.
"""

import re
import sys
import time
from pathlib import Path

import pyhornedowl
import pywhelk  # type: ignore[import-untyped]
from pyhornedowl.model import Class, SubClassOf

THING = "http://www.w3.org/2002/07/owl#Thing"
QUOTED = r'"(?:[^"\\]|\\.)*"'
ANNOTATIONS = rf'(?:Annotation\((?:[^"()]|{QUOTED})*\) ?)*'
NAME = r"(<[^>]*>|[^\s()]+)"
PREFIX = re.compile(r"^Prefix\((\S*):=<([^>]*)>\)", re.MULTILINE)
DECLARATION = re.compile(rf"^Declaration\(NamedIndividual\({NAME}\)\)", re.MULTILINE)
TYPE = re.compile(rf"^ClassAssertion\({ANNOTATIONS}(.*) {NAME}\)$", re.MULTILINE)
LINK = re.compile(rf"^ObjectPropertyAssertion\({ANNOTATIONS}{NAME} {NAME} {NAME}\)$", re.MULTILINE)


def encode(text: str) -> tuple[str, set[str]]:
    """The ontology with its individuals as classes, and their IRIs."""
    names = set(DECLARATION.findall(text))
    names.update(individual for _, individual in TYPE.findall(text))
    names.update(name for _, *ends in LINK.findall(text) for name in ends)
    text = DECLARATION.sub(r"Declaration(Class(\1))", text)
    text = TYPE.sub(r"SubClassOf(\2 \1)", text)
    text = LINK.sub(r"SubClassOf(\2 ObjectSomeValuesFrom(\1 \3))", text)
    prefixes: dict[str, str] = dict(PREFIX.findall(text))

    def expand(name: str) -> str:
        prefix, _, local = name.partition(":")
        return name[1:-1] if name.startswith("<") else prefixes[prefix] + local

    return text, {expand(name) for name in names}


def main() -> None:
    text, individuals = encode(Path(sys.argv[1]).read_text(encoding="utf-8"))
    print("encoded", file=sys.stderr)
    start = time.perf_counter()
    ontology = pyhornedowl.open_ontology_from_string(text, "ofn")
    loaded = time.perf_counter()
    reasoner = pywhelk.create_reasoner(ontology)
    done = time.perf_counter()
    print(f"load {loaded - start:.3f} s, reason {done - loaded:.3f} s", file=sys.stderr)
    for axiom in reasoner.inferred_axioms():
        if not isinstance(axiom, SubClassOf):
            continue
        sub, sup = axiom.sub, axiom.sup
        if isinstance(sub, Class) and isinstance(sup, Class):
            individual, name = str(sub.first), str(sup.first)
            if individual in individuals and name not in (individual, THING):
                print(individual, name, sep="\t")


if __name__ == "__main__":
    main()
