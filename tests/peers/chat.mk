# deepmap chat against transformers, from conda-forge, on the models from npm. CHAT_TEMPLATES may
# name folders of more .jinja files, such as trl/chat_templates in TRL's repository. `make chat-pins`
# writes again what the project keeps of transformers' answers.
CHAT_PEERS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/feedmill/chat-peers
CHAT_PYTHON := PATH="$(abspath $(BUILD))/bin:$$PATH" HF_HUB_OFFLINE=1 TRANSFORMERS_VERBOSITY=error \
	TOKENIZERS_PARALLELISM=false $(CHAT_PEERS)/bin/python -B

.PHONY: test-peers test-peers-quick test-peers-chat chat-pins

test-peers test-peers-quick: test-peers-chat

$(CHAT_PEERS)/bin/python:
	micromamba create -q -y -p $(CHAT_PEERS) --override-channels -c conda-forge \
		python=3.12 transformers jinja2 datasets

test-peers-chat: all | $(CHAT_PEERS)/bin/python
	$(CHAT_PYTHON) tests/peers/chat/pin_jinja.py tests/data/chat/jinja.jsonl | \
		diff tests/data/chat/jinja.jsonl -
	models=$$(tests/peers/tokens/models) && $(CHAT_PYTHON) tests/peers/chat/models.py $$models
	$(if $(CHAT_TEMPLATES),$(CHAT_PYTHON) tests/peers/chat/templates.py $(CHAT_TEMPLATES))

chat-pins: | $(CHAT_PEERS)/bin/python
	@mkdir -p $(BUILD)
	$(CHAT_PYTHON) tests/peers/chat/pin_jinja.py tests/data/chat/jinja.jsonl >$(BUILD)/jinja-pins
	mv $(BUILD)/jinja-pins tests/data/chat/jinja.jsonl
