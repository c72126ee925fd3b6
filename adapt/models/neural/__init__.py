"""The neural tagger, and the training of the small networks. No other package imports torch."""

from importlib.util import find_spec

from harvester.errors import MissingExtra

if not all(map(find_spec, ("torch", "transformers", "safetensors"))):
    raise MissingExtra.named("neural", "the bilstm-crf tagger, or training a network,")
