"""Perplexity's Search API. Its snippets are extracted text; its chat answers would not be."""

from research_core.errors import WrongCall
from research_core.settings import Settings
from research_services.environment import Environment
from research_services.sources.web.endpoint import PostedSearch
from research_services.sources.web.filters import WebFilter

RESULTS = 10
MOST_DOMAINS = 20


class Perplexity(PostedSearch):
    name = "perplexity"
    cost_usd = 0.005

    def __init__(self, settings: Settings, environment: Environment) -> None:
        key = environment.header("PERPLEXITY_API_KEY")
        if not key:
            raise WrongCall(
                "Set PERPLEXITY_API_KEY, or use --search wikipedia or tavily, which need no key."
            )
        base = environment.get("PERPLEXITY_BASE_URL", "https://api.perplexity.ai").rstrip("/")
        headers = {"Authorization": f"Bearer {key}"}
        super().__init__("Perplexity", f"{base}/search", headers, environment)
        wanted = WebFilter.of(settings)
        self.fields = {"excerpt": "snippet"}
        self.options = {
            "max_results": RESULTS,
            # The service takes an allow list or a deny list, never both.
            "search_domain_filter": wanted.included_hosts(MOST_DOMAINS)
            or [f"-{host}" for host in wanted.excluded_hosts(MOST_DOMAINS)],
            "search_after_date_filter": wanted.since and f"{wanted.since:%m/%d/%Y}",
            "search_before_date_filter": wanted.until and f"{wanted.until:%m/%d/%Y}",
        }
