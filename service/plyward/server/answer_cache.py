"""Whole answers, kept at two levels.

The near level is in this process and is keyed by the request's bytes, so that a repeat is not
even validated again. The store is shared, and is keyed by what the request means.
"""

from plyward.server.question import Answer, Question, SearchRequest
from plyward_engine.sources import digest
from plyward_workers.store import Store, bounded_cache

NEAR_BYTES = 32 << 20
LARGEST_ANSWER_BYTES = 1 << 20

_LARGEST_RECALLED_BYTES = 1 << 20


def request_key(request: SearchRequest) -> str:
    return _key(request, request.SerializeToString())


def _key(request: SearchRequest, body: bytes) -> str:
    return digest(request.DESCRIPTOR.name.encode(), body)


class AnswerCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._near = bounded_cache(NEAR_BYTES)

    def recall(self, request: SearchRequest) -> bytes | None:
        """A large request is not hashed here, where it would hold up all others."""
        body = request.SerializeToString()
        return self._near.get(_key(request, body)) if len(body) <= _LARGEST_RECALLED_BYTES else None

    async def find(self, request_key: str, question: Question[Answer]) -> Answer | None:
        if not question.is_cacheable:
            return None
        keys = [key for key in (question.proof_key, question.key) if key]
        for stored in (await self._store.get(keys)).values():
            self._near[request_key] = stored
            return question.answer_type.FromString(stored)
        return None

    def keep(self, request_key: str, question: Question[Answer], answer: Answer) -> None:
        if answer.stats.degraded or not question.is_cacheable:
            return
        answer.stats.cache_hit = True
        stored = answer.SerializeToString()
        answer.stats.cache_hit = False
        if len(stored) <= LARGEST_ANSWER_BYTES:
            self._near[request_key] = stored
            key = question.proof_key if question.is_proof(answer) else None
            self._store.put({key or question.key: stored})
