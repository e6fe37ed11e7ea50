"""Reruns every claim on one thread, then rewrites the tables of docs/papers.md and redraws its figures."""

from threadpoolctl import threadpool_limits

from benchmarks.papers import blosiu_stoica, ceiling, page, sun_bi_xu, wu_he
from benchmarks.papers.claims import print_claims
from benchmarks.report import print_machine

with threadpool_limits(1), page.rewritten() as block:
    with block("machine"):
        print_machine()
    claims = []
    for study in (wu_he, ceiling, sun_bi_xu, blosiu_stoica):
        with block(study.__name__.rpartition(".")[2]):
            claims += study.main()
    with block("claims"):
        print_claims(claims)
