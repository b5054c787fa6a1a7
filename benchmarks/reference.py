"""What the timings are compared with: python -m benchmarks.reference embed|parse|bertopic LOG

embed     the least that an embed-everything pipeline does: parse, apply the literal filters, embed what passes
parse     json.loads of each line
bertopic  the same filters, then BERTopic with MiniLM (needs an environment that has it)
"""

import json
import sys
from itertools import groupby
from pathlib import Path

from kb_distill.filters.cuts import Filters
from kb_distill.records.observations import Observation
from kb_distill.settings import MINILM, Settings

BATCH_TOKENS = 1024


def passing_texts(log: Path) -> list[str]:
    filters, fields = Filters(Settings(filters="amp-mem")), ("source", "content", "session", "topic", "tool", "command")
    with log.open("rb") as lines:
        found = (
            Observation(confidence=r.get("confidence"), **{f: r.get(f) for f in fields}) for r in map(json.loads, lines)
        )
        return list({observation.content: None for observation in found if not filters.reason(observation)})


def embed(log: Path) -> None:
    import numpy as np
    import onnxruntime
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    from kb_distill.models.runtime import tokenizer

    name = "onnx/model_quantized.onnx"
    session = onnxruntime.InferenceSession(try_to_load_from_cache(MINILM, name) or hf_hub_download(MINILM, name))
    encoded = sorted((item.ids for item in tokenizer(MINILM).encode_batch(passing_texts(log))), key=len)
    for length, group in groupby(encoded, len):
        rows = np.array(list(group))
        for ids in np.array_split(rows, min(len(rows), -(-len(rows) * length // BATCH_TOKENS))):
            session.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0})


def parse(log: Path) -> None:
    for path in sorted(log.glob("*.jsonl")):
        with path.open("rb") as lines:
            for line in lines:
                json.loads(line)


def bertopic(log: Path) -> None:
    from bertopic import BERTopic

    BERTopic(embedding_model="sentence-transformers/all-MiniLM-L6-v2").fit_transform(passing_texts(log))


if __name__ == "__main__":
    {"embed": embed, "parse": parse, "bertopic": bertopic}[sys.argv[1]](Path(sys.argv[2]))
