"""Holds a stand-in's exchanges to GitHub's own description of its API, npm's @octokit/openapi.

    assert github_openapi.departures(github) == []

Any route is covered, also one that a test adds. A path, parameter, status or member that the
description lacks is a departure, and so is a required member that is missing.
"""

import functools
import json
import re

import jsonschema

from harness import npm_package

# Large objects of which the tools read a few members. A stand-in may leave out the rest.
ABRIDGED = {"minimal-repository", "repository", "simple-user", "nullable-simple-user",
            "public-user", "private-user", "pull-request-simple"}


@functools.cache
def _description():
    folder = npm_package("@octokit/openapi") / "@octokit/openapi"
    return json.loads((folder / "generated/api.github.com.json").read_bytes())


def _resolved(node):
    if "$ref" not in node:
        return node
    return functools.reduce(dict.__getitem__, node["$ref"].split("/")[1:], _description())


def _strict(schema, abridged=False, is_part=False):
    """OpenAPI 3.0's dialect as JSON Schema, with no members allowed but those described."""
    abridged |= schema.get("$ref", "").rpartition("/")[2] in ABRIDGED
    schema = dict(_resolved(schema))
    if abridged:
        schema.pop("required", None)
    if "properties" in schema:
        schema["properties"] = {name: _strict(each, abridged)
                                for name, each in schema["properties"].items()}
        if schema["properties"] and not is_part:
            schema.setdefault("additionalProperties", False)
    if "items" in schema:
        schema["items"] = _strict(schema["items"], abridged)
    for word in {"allOf", "anyOf", "oneOf"} & set(schema):
        parts = [_strict(each, abridged, word == "allOf" or "properties" in schema)
                 for each in schema.pop(word)]
        # The description's alternatives overlap.
        schema["allOf" if word == "allOf" else "anyOf"] = parts
    if schema.get("nullable"):
        return {"if": {"type": "null"}, "else": schema}
    return schema


def _against(schema, value, what):
    return [f"{what} at /{'/'.join(map(str, error.absolute_path))}: {error.message[:200]}"
            for error in jsonschema.Draft7Validator(_strict(schema)).iter_errors(value)]


@functools.cache
def _templates():
    """The most literal first, as /issues/comments/{id} must come before /issues/{n}/{x}."""
    return [(re.sub(r"\\{.*?\\}", "[^/]+", re.escape(path)), path)
            for path in sorted(_description()["paths"], key=lambda path: path.count("{"))]


def _operation(request):
    depth = request.path.count("/")
    for pattern, path in _templates():
        operation = _description()["paths"][path].get(request.method.lower())
        if operation and path.count("/") == depth and re.fullmatch(pattern, request.path):
            return operation
    return None


def _of_query(operation, request):
    schemas = {each["name"]: each["schema"]
               for each in map(_resolved, operation.get("parameters", [])) if each["in"] == "query"}
    for name, text in request.query.items():
        if name not in schemas:
            yield f"there is no parameter {name}"
            continue
        is_literal = (_resolved(schemas[name]).get("type") in ("integer", "boolean")
                      and re.fullmatch(r"\d+|true|false", text))
        yield from _against(schemas[name], json.loads(text) if is_literal else text, name)


def _of_exchange(request, reply):
    operation = _operation(request)
    if not operation:
        yield "there is no such operation"
        return
    yield from _of_query(operation, request)
    body = operation.get("requestBody", {})
    if request.body and body:
        yield from _against(body["content"]["application/json"]["schema"], request.json, "request")
    elif request.body or body.get("required"):
        yield "the request must have a body exactly where one is described"
    if reply.status >= 400:
        return  # The description lists few of the errors that GitHub gives.
    response = _resolved(operation["responses"].get(str(reply.status), {}))
    if not response:
        yield f"there is no status {reply.status}"
    if "Location" in response.get("headers", {}) and "Location" not in reply.headers:
        yield "the reply has no Location"
    content = response.get("content", {}).get("application/json")
    if content and not isinstance(reply.body, bytes):
        yield from _against(content["schema"], reply.body, "reply")


def departures(github):
    """A sentence for each way in which a request so far, or its reply, is not as described."""
    return [f"{request.method} {request.path}: {departure}"
            for request, reply in github.exchanges for departure in _of_exchange(request, reply)]
