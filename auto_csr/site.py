"""Where a shop runs: its home on this machine, or a deployment that the home points to."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from csr_agent.store.records import Store
from csr_agent.store.sqlite import SqliteTable
from csr_core.blobs import Blobs, FolderBlobs
from csr_core.clock import Clock, system_clock
from csr_core.errors import BadInput, explain
from csr_core.secrets import FolderSecrets, Secrets

if TYPE_CHECKING:
    from csr_agent.cases.desk import Desk
    from csr_agent.config.bundle import Config
    from csr_agent.deployment import Deployment
    from csr_agent.workflow.agent import Agent

DATABASE = "state.db"


class Environment(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore", str_strip_whitespace=True
    )

    auto_csr_home: Path = Path("~/.auto-csr")
    # The deployment that commands work on. Without it they work on this machine.
    auto_csr_stage: str | None = None
    permission_tier: str = "basic"
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = "ERROR"
    gmail_api_url: str | None = None
    shopify_client_id: str | None = None
    shopify_client_secret: str | None = None
    shopify_base_url: str | None = None

    @classmethod
    def read(cls) -> "Environment":
        try:
            return cls()
        except ValidationError as error:
            raise BadInput(f"A setting in the environment or .env is wrong: {explain(error)}") from error

    @property
    def home(self) -> Path:
        return self.auto_csr_home.expanduser()

    @property
    def heads(self) -> Path:
        return self.home / "heads.safetensors"

    @property
    def own_heads(self) -> Path | None:
        """None until the shop has trained some."""
        return self.heads if self.heads.exists() else None


@dataclass
class Site:
    """Builds each part when it is first needed."""

    environment: Environment
    clock: Clock = system_clock
    deployment: "Deployment | None" = None

    @property
    def home(self) -> Path:
        if not (self.environment.home / DATABASE).exists():
            raise BadInput(f"{self.environment.home} is not a shop's home: run `auto-csr init`, or set AUTO_CSR_HOME")
        return self.environment.home

    @cached_property
    def store(self) -> Store:
        return self.deployment.store if self.deployment else Store(SqliteTable(self.home / DATABASE))

    @cached_property
    def blobs(self) -> Blobs:
        return self.deployment.blobs if self.deployment else FolderBlobs(self.home)

    @cached_property
    def secrets(self) -> Secrets:
        return self.deployment.secrets if self.deployment else FolderSecrets(self.home / "secrets")

    @cached_property
    def config(self) -> "Config":
        from csr_agent.config.bundle import Bundle

        return (Bundle.pushed(self.blobs) if self.deployment else Bundle.from_home(self.home)).parse()

    @cached_property
    def agent(self) -> "Agent":
        from csr_agent.notices import Notices
        from csr_agent.services import Services, connect_model, connect_shop
        from csr_agent.workflow.agent import Agent
        from email_categorizer.client import Categorizer
        from email_writer.settings import OpenAiSettings

        local_model = Categorizer.in_process(self.environment.own_heads)
        services = Services(
            store=self.store,
            blobs=self.blobs,
            secrets=self.secrets,
            config=self.config,
            shop=connect_shop(self.store, self.secrets, self.clock),
            categorizer=Categorizer.endpoint(self.deployment.endpoint_name) if self.deployment else local_model,
            clock=self.clock,
            gmail_api_url=self.environment.gmail_api_url,
            notify=Notices(self.secrets),
            model=connect_model(OpenAiSettings.read(), self.store, self.secrets, self.config),
        )
        return Agent(services, wake=self.deployment.wake if self.deployment else None)

    @property
    def desk(self) -> "Desk":
        return self.agent.desk
