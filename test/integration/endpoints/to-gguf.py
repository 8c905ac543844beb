"""Converts SmolLM2 from safetensors to GGUF: `to-gguf.py FOLDER OUT`.

llama.cpp's own converter handles every model, and needs PyTorch and Transformers. This needs only NumPy.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np

folder, out = Path(sys.argv[1]), sys.argv[2]
config, tokenizer, tokenizer_config = (
    json.loads((folder / f"{name}.json").read_bytes()) for name in ("config", "tokenizer", "tokenizer_config")
)

writer = gguf.GGUFWriter(out, "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_head_count(config["num_attention_heads"])
writer.add_head_count_kv(config["num_key_value_heads"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
writer.add_token_merges(tokenizer["model"]["merges"])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_chat_template(tokenizer_config["chat_template"])

# A safetensors file is the length of a JSON header, that header, and the tensors' bytes.
data = memoryview((folder / "model.safetensors").read_bytes())
start = 8 + int.from_bytes(data[:8], "little")
header = json.loads(bytes(data[8:start]))
header.pop("__metadata__", None)
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

for name, entry in header.items():
    first, last = entry["data_offsets"]
    # A bfloat16 is the upper half of a float32.
    halves = np.frombuffer(data[start + first : start + last], np.uint16)
    tensor = (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
    # Hugging Face rotates a head's first half against its second, and llama.cpp each value against its neighbour.
    if heads := rotary_heads.get(name.split(".")[-2]):
        tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    target = names.get_name(name, try_suffixes=(".weight",))
    if tensor.ndim == 1:
        writer.add_tensor(target, tensor)
    else:
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(target, gguf.quantize(tensor, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
