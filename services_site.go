package wordpress

import "github.com/wordpress/wordpress/site"

type siteServices struct {
	// Indexes reads the API's description of its routes and schemas.
	Indexes *site.IndexService
	// Settings reads and changes the site's settings.
	Settings *site.SettingsService
	// Search looks through all public content at once.
	Search *site.SearchService
	// PostTypes lists the registered post types.
	PostTypes *site.PostTypeService
	// Statuses lists the registered post statuses.
	Statuses *site.StatusService
	// Taxonomies lists the registered taxonomies.
	Taxonomies *site.TaxonomyService
	// Plugins installs, activates and deletes plugins.
	Plugins *site.PluginService
	// Health runs Site Health checks.
	Health *site.HealthService
	// OEmbed turns URLs into embeddable HTML.
	OEmbed *site.OEmbedService
}

func (s *siteServices) bind(client *WordpressClient) {
	*s = siteServices{
		Indexes:    site.NewIndexes(client),
		Settings:   site.NewSettings(client),
		Search:     site.NewSearch(client),
		PostTypes:  site.NewPostTypes(client),
		Statuses:   site.NewStatuses(client),
		Taxonomies: site.NewTaxonomies(client),
		Plugins:    site.NewPlugins(client),
		Health:     site.NewHealth(client),
		OEmbed:     site.NewOEmbed(client),
	}
}
