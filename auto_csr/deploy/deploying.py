"""The whole of `auto-csr deploy`, in order."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from auto_csr.deploy import contents, package
from auto_csr.deploy.changes import Report
from auto_csr.deploy.handover import move_gmail
from auto_csr.deploy.rollout import Rollout, image_for
from auto_csr.deploy.stacks import PARTS, PROD, Stage, explained
from auto_csr.deploy.staff import Roster
from auto_csr.home import create_home
from auto_csr.site import DATABASE, Site
from csr_agent.config.bundle import Bundle
from csr_agent.config.controls import Controls
from csr_core.aws import client
from csr_core.errors import BadInput
from email_writer.settings import OpenAiSettings


def build_artifacts(local: Site, out: Path, report: Report) -> None:
    for path in package.build(out, local.environment.own_heads):
        report(f"Built {path.name}, {path.stat().st_size / 1e6:.1f} MB")
    if not package.compiler():
        report(f"With python{package.LAMBDA_PYTHON} on the PATH the zips would carry bytecode, and start sooner.")


@dataclass
class Deploy:
    local: Site
    stage: Stage
    report: Report
    choices: Mapping[str, str]
    # A folder that `package` filled. Without one, the artifacts are built now.
    artifacts: Path | None = None
    preview: bool = False
    replace_openai_key: bool = False

    def run(self) -> None:
        """Whatever can be refused on this machine is checked before anything on AWS changes."""
        for name in package.FILE_NAMES.values():
            if self.artifacts and not (self.artifacts / name).is_file():
                raise BadInput(f"{self.artifacts} has no {name}: run `auto-csr package --out {self.artifacts}`")
        with explained("find the AWS account"):
            region = client("cloudformation").meta.region_name
            account = client("sts").get_caller_identity()["Account"]
        self.report(f"Stage {self.stage.name} in account {account}, {region}")
        bundle, openai = self._bundle(), OpenAiSettings.read()
        given = {"OpenAiModel": "model", "OpenAiBaseUrl": "base_url"}
        choices = {name: str(getattr(openai, key)) for name, key in given.items() if key in openai.model_fields_set}
        choices |= {**self.choices, "Image": image_for(region)}
        rollout = Rollout(self.stage, choices, self.report, preview=self.preview)
        with TemporaryDirectory() as scratch:
            if self.artifacts is None:
                build_artifacts(self.local, Path(scratch), self.report)
            rollout.deploy("data")
            rollout.upload(self.artifacts or Path(scratch))
        # A new agent needs its settings at once. A running one may not understand them until it has the new code.
        running = bool(self.stage.outputs("pipeline"))
        if not running:
            self._fill(bundle, openai.api_key)
        for part in PARTS[1:]:
            rollout.deploy(part)
        if running:
            self._fill(bundle, openai.api_key)
        if self.preview:
            return
        rollout.drop_old_artifacts()
        # Another stage is for trying things, and must not take the shop's mailbox.
        if self.stage.name == PROD:
            move_gmail(self.local, self.stage.deployment, self.report)
        self._say_what_is_next()

    def _bundle(self) -> Bundle:
        home = self.local.environment.home
        if not (home / DATABASE).exists():
            if self.stage.outputs("data"):
                raise BadInput(f"{home} is not a shop's home: set AUTO_CSR_HOME to the one that was deployed")
            create_home(home, None, self.local.clock().date())
            self.report(f"Created a home with the sample shop in {home}")
        return contents.checked_bundle(home)

    def _fill(self, bundle: Bundle, openai_key: str | None) -> None:
        if self.preview and not self.stage.outputs("data"):
            return
        deployment = self.stage.deployment
        contents.push_config(bundle, deployment, self.report, preview=self.preview)
        if not self.preview:
            contents.seed_shop(self.local.home, deployment)
            contents.store_secrets(self.local, deployment, self.report)
            if openai_key:
                contents.store_openai_key(openai_key, deployment, self.report, replace=self.replace_openai_key)

    def _say_what_is_next(self) -> None:
        stage, console = self.stage, self.stage.outputs("console")
        self.report(f"\nDeployed. The console is at {console['ConsoleUrl']}")
        if not Controls.load(stage.deployment.store).mailbox:
            step = f"try {stage.command('post-test-email')}, then {stage.command('gmail connect --client FILE')}"
        elif "UserPoolId" in console and not Roster(stage).members():
            step = stage.command("staff add ADDRESS --tier admin")
        else:
            step = stage.command("doctor")
        self.report(f"Next: {step}")
