package wordpress

import "github.com/wordpress/wordpress/site"

type siteServices struct {
	// Indexes reads the API's description of its routes and schemas.
	Indexes *site.Indexes
	// Settings reads and changes the site's settings.
	Settings *site.SettingsService
	// Search looks through all public content at once.
	Search *site.Search
	// PostTypes lists the registered post types.
	PostTypes *site.PostTypes
	// Statuses lists the registered post statuses.
	Statuses *site.Statuses
	// Taxonomies lists the registered taxonomies.
	Taxonomies *site.Taxonomies
	// Plugins installs, activates and deletes plugins.
	Plugins *site.Plugins
	// Health runs Site Health checks.
	Health *site.Health
	// OEmbed turns URLs into embeddable HTML.
	OEmbed *site.OEmbed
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
