#!/bin/sh
# Installs llama.cpp from conda-forge, and converts a small open model from Hugging Face for it.
set -eu
here=$(dirname "$0")
llama=$TEST_TOOLS/llama
model=$TEST_TOOLS/smollm2

if [ ! -x "$llama/bin/llama-server" ]; then
  if ! command -v micromamba >/dev/null 2>&1; then
    echo "This suite needs micromamba on PATH, to install llama.cpp." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$llama" --channel conda-forge llama.cpp=9222 gguf huggingface_hub
fi

if [ ! -f "$model/model.gguf" ]; then
  "$llama/bin/hf" download HuggingFaceTB/SmolLM2-135M-Instruct --local-dir "$model" \
    config.json tokenizer.json tokenizer_config.json model.safetensors
  "$llama/bin/python3" "$here/to-gguf.py" "$model" "$model/model.tmp"
  mv "$model/model.tmp" "$model/model.gguf"
fi
