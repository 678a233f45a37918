"""Export a model to ONNX with 8-bit weights, and keep the result only if it agrees with the original."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from kb.search.models import Kind
from kb.search.models.onnx_backend import GRAPH, PROMPTS, SLOW_FUSIONS, TOKENIZER, OnnxModel
from kb.search.models.probes import SENTENCES
from kb.search.models.torch_backend import TorchEncoder, TorchReranker, quiet

_LEAST_AGREEMENT = 0.98
_LONGEST_INPUT = 512


def export(name: str, kind: Kind, folder: Path) -> bool:
    """Fill `folder` with what `OnnxModel` needs. False if the model cannot be exported faithfully."""
    original = TorchEncoder(name, "cpu") if kind == "encoder" else TorchReranker(name)
    with quiet():
        try:
            _save_text_handling(original, folder)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                exact, small = Path(scratch, "exact.onnx"), Path(scratch, "small.onnx")
                _trace(original, exact)
                _quantize(exact, small)
                for graph in (small, exact):
                    _optimize(graph, folder)
                    if _agrees(original, OnnxModel(folder)):
                        return True
            return False
        except OSError:
            raise
        # Tracing runs the model's own code, which may fail in any way.
        except Exception:
            return False


def _save_text_handling(original: TorchEncoder | TorchReranker, folder: Path) -> None:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(original.model.tokenizer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(min(original.model.tokenizer.model_max_length, _LONGEST_INPUT))
    prompts = {}
    if isinstance(original, TorchEncoder):
        tokenizer.enable_truncation(original.model.max_seq_length)
        prompts = {"query": original.prompt(query=True), "document": original.prompt(query=False)}
    tokenizer.save(str(folder / TOKENIZER))
    (folder / PROMPTS).write_text(json.dumps(prompts), encoding="utf-8")


def _trace(original: TorchEncoder | TorchReranker, file: Path) -> None:
    import torch

    model = original.model
    example = model.tokenizer(SENTENCES[0], return_tensors="pt")
    names = [name for name in ("input_ids", "token_type_ids") if name in example]
    run = _forward(original)

    class Traced(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, *tensors: Any) -> Any:
            return run(dict(zip(names, tensors, strict=True)))

    # Traced attention of the plain kind is the smallest graph.
    for module in model.modules():
        if hasattr(module, "set_attn_implementation"):
            module.set_attn_implementation("eager")
    torch.onnx.export(
        Traced().eval(),
        tuple(example[name] for name in names),
        str(file),
        input_names=names,
        dynamic_axes={name: {1: "tokens"} for name in names},
        opset_version=17,
        dynamo=False,
    )


def _forward(original: TorchEncoder | TorchReranker) -> Callable[[dict[str, Any]], Any]:
    import torch

    model = original.model
    if isinstance(original, TorchReranker):
        return lambda inputs: model.model(**inputs).logits
    # Nothing is padded, so BERT needs no mask. Others lose their attention window without one, or do not trace.
    if model.transformers_model.config.model_type == "bert":
        return lambda inputs: model(inputs)["sentence_embedding"]
    return lambda inputs: model({**inputs, "attention_mask": torch.ones_like(inputs["input_ids"])})[
        "sentence_embedding"
    ]


def _quantize(exact: Path, small: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    # Seven-bit weights cannot overflow the 16-bit sums of processors without VNNI.
    quantize_dynamic(
        exact,
        small,
        op_types_to_quantize=["MatMul"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,
    )


def _optimize(graph: Path, folder: Path) -> None:
    """With its weights in a file of their own, which is mapped and not parsed, a model loads several times as fast."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # The level above this one would tie the file to one kind of processor.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(folder / GRAPH)
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "weights.bin")
    options.add_session_config_entry("optimization.enable_gelu_approximation", "1")
    onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=SLOW_FUSIONS)


def _agrees(original: TorchEncoder | TorchReranker, graph: OnnxModel) -> bool:
    if isinstance(original, TorchReranker):
        ours, theirs = (model.score("buffer overrun", SENTENCES) for model in (graph, original))
        return bool(np.corrcoef(ours, theirs)[0, 1] >= _LEAST_AGREEMENT)
    cosines = [
        (graph.encode(SENTENCES, query=query) * original.encode(SENTENCES, query=query)).sum(axis=1).mean()
        for query in (False, True)
    ]
    return bool(min(cosines) >= _LEAST_AGREEMENT)
