import json
import re

from tests.harness import Service, program, run


def test_the_demo_compares_the_methods_and_stays_up_for_the_curl_lines_that_it_prints(tmp_path):
    program("curl")
    with Service(tmp_path, arguments=["--demo", "--data-dir", "plant data"]) as service:
        demo = service.processes["serve"]
        demo.wait_for_output("/history")
        assert "276 rows of simulated FCC" in demo.output
        assert len(service.api.items("/models")) == 3
        for model in service.api.items("/models"):
            assert re.search(rf"{model['method']} .* {model['metrics']['test']['rmse']:.2f} ", demo.output)

        lines = re.findall(rf"^curl {service.url}/.*", demo.output, re.MULTILINE)
        answer, model, history = (json.loads(run("sh", "-c", line, cwd=tmp_path).stdout) for line in lines)
        assert f"RVP of {answer['predictions'][0]['value']:.1f} kPa (good)" in demo.output
        assert model["id"] == answer["model_id"]
        assert history["iteration"][0] == 0
        assert [path.name for path in (tmp_path / "serve").iterdir()] == ["plant data"]
