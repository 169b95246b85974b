"""Tavily's search, with a key or in its keyless mode."""

from research_core.settings import Settings
from research_services.environment import Environment
from research_services.sources.web.endpoint import PostedSearch
from research_services.sources.web.filters import WebFilter

RESULTS = 6
CREDIT_USD = 0.008


class Tavily(PostedSearch):
    name = "tavily"

    def __init__(self, settings: Settings, environment: Environment) -> None:
        key = environment.header("TAVILY_API_KEY")
        base = environment.get("TAVILY_BASE_URL", "https://api.tavily.com").rstrip("/")
        self.cost_usd = CREDIT_USD if key else 0.0
        super().__init__(
            "Tavily",
            f"{base}/search",
            {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"},
            environment,
            access_advice="" if key else "set TAVILY_API_KEY",
        )
        # At this depth `content` is chunks of the page. `answer` is a model's, and never quoted.
        self.fields = {"whole": "raw_content", "excerpt": "content", "date": "published_date"}
        wanted = WebFilter.of(settings)
        self.options = {
            "search_depth": "basic",
            "max_results": RESULTS,
            "include_raw_content": "markdown",
            "include_published_date": True,
            "include_domains": wanted.included_hosts(300),
            "exclude_domains": wanted.excluded_hosts(150),
            "start_date": wanted.since and str(wanted.since),
            "end_date": wanted.until and str(wanted.until),
        }
