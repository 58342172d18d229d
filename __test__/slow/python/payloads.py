"""Prints utilia-sdk's event names, and the JSON Schema of each `data` that it has a model for."""

import importlib
import json
import pkgutil
import sys
from typing import get_args

from pydantic import BaseModel
from utilia_sdk import ALL_WEBHOOK_EVENTS, APP_SUBSCRIPTION_WEBHOOK_EVENTS, AppSubscriptionWebhookData, models

for module in pkgutil.iter_modules(models.__path__, f"{models.__name__}."):
    importlib.import_module(module.name)


def descendants(model):
    for child in model.__subclasses__():
        yield child
        yield from descendants(child)


payloads = dict.fromkeys(APP_SUBSCRIPTION_WEBHOOK_EVENTS, AppSubscriptionWebhookData)
for model in descendants(BaseModel):
    fields = model.model_fields
    if "event" in fields and "data" in fields:
        for name in set(get_args(fields["event"].annotation)) & set(ALL_WEBHOOK_EVENTS):
            payloads[name] = fields["data"].annotation

schemas = {name: model.model_json_schema() for name, model in payloads.items()}
json.dump({"names": ALL_WEBHOOK_EVENTS, "schemas": schemas}, sys.stdout)
