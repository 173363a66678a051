// Package site reads and changes what concerns a WordPress site as a whole: the API index,
// settings, search, the registered post types, statuses and taxonomies, plugins, Site Health
// and oEmbed.
package site
