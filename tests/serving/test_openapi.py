"""The API against its own OpenAPI document, with requests that fit it and requests that do not."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_every_answer_is_as_documented_and_none_is_a_server_error(client, mode):
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    schema.validate()
    operations = [each.ok() for each in schema.get_all_operations()]
    varied = [each for each in operations if each.body or each.path_parameters]
    assert {"/predict", "/feedback", "/invocations"} < {each.path for each in varied}
    for operation in varied if mode.is_negative else operations:

        @settings(max_examples=40, suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode))
        def check(case):
            case.call_and_validate(base_url=str(client.base_url), checks=CHECKS)

        check()
