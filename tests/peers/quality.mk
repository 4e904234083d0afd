# deepmap measure against datatrove, which conda-forge lacks, over spaCy from conda-forge:
#     make test-peers-quality DATATROVE=its/checkout TEXTS='pages.jsonl ...'
QUALITY_PEERS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/feedmill/crawl-peers

.PHONY: test-peers-quality

$(QUALITY_PEERS)/bin/python:
	micromamba create -q -y -p $(QUALITY_PEERS) --override-channels -c conda-forge \
		python=3.12 spacy regex loguru fsspec humanize rich dill multiprocess huggingface_hub

test-peers-quality: all | $(QUALITY_PEERS)/bin/python
	PATH="$(abspath $(BUILD))/bin:$$PATH" $(QUALITY_PEERS)/bin/python -B tests/peers/quality/compare.py \
		"$(or $(DATATROVE),$(error name a checkout of datatrove with DATATROVE=))/src" \
		$(or $(TEXTS),$(error name files of JSON Lines with TEXTS=))
