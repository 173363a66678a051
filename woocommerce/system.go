package woocommerce

import (
	"context"
	"fmt"
	"net/http"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/rest"
)

// SystemService serves what WooCommerce > Status shows.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#system-status
type SystemService struct {
	Tools *Catalog[Tool]

	at resource
}

func newSystem(r resource) *SystemService {
	return &SystemService{newCatalog[Tool](r.below("tools")), r}
}

// Status returns the report. It is slow to make, so ask for parts of it with [rest.Fields].
func (s *SystemService) Status(ctx context.Context, opts ...rest.Option) (*SystemStatus, error) {
	return get[SystemStatus](ctx, s.at, nil, opts)
}

// Tool is a maintenance job. Some delete data for good.
type Tool struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Action      string `json:"action"`
	Description string `json:"description"`
	// Success and Message are set after a run.
	Success bool   `json:"success"`
	Message string `json:"message"`
	Extensions
}

// RunTool runs a tool. If that reports a failure, it comes with an error.
func (s *SystemService) RunTool(ctx context.Context, id string, opts ...rest.Option) (*Tool, error) {
	r, err := s.Tools.at.named(id)
	if err != nil {
		return nil, err
	}
	tool, err := act[Tool](ctx, http.MethodPut, r, object{}, opts)
	if err == nil && !tool.Success {
		err = fmt.Errorf("wordpress: %s: the tool failed: %.300s", r.route, redact.Line(tool.Message))
	}
	return tool, err
}

// SystemStatus describes a shop's server, plugins and settings.
type SystemStatus struct {
	Environment     EnvironmentStatus `json:"environment"`
	Database        DatabaseStatus    `json:"database"`
	ActivePlugins   []PluginStatus    `json:"active_plugins"`
	InactivePlugins []PluginStatus    `json:"inactive_plugins"`
	// Dropins is keyed by "dropins" and "mu_plugins".
	Dropins        map[string][]PluginStatus `json:"dropins_mu_plugins"`
	Theme          ThemeStatus               `json:"theme"`
	Settings       SettingsStatus            `json:"settings"`
	Security       SecurityStatus            `json:"security"`
	Pages          []PageStatus              `json:"pages"`
	PostTypeCounts []PostTypeCount           `json:"post_type_counts"`
	Logging        LoggingStatus             `json:"logging"`
	Extensions
}

// EnvironmentStatus describes the server. Sizes are in bytes.
type EnvironmentStatus struct {
	HomeURL                string `json:"home_url"`
	SiteURL                string `json:"site_url"`
	StoreID                string `json:"store_id"`
	Version                string `json:"version"`
	LogDirectory           string `json:"log_directory"`
	LogDirectoryWritable   bool   `json:"log_directory_writable"`
	WPVersion              string `json:"wp_version"`
	WPMultisite            bool   `json:"wp_multisite"`
	WPMemoryLimit          int64  `json:"wp_memory_limit"`
	WPDebugMode            bool   `json:"wp_debug_mode"`
	WPCron                 bool   `json:"wp_cron"`
	WPEnvironmentType      string `json:"wp_environment_type"`
	Language               string `json:"language"`
	ServerInfo             string `json:"server_info"`
	ServerArchitecture     string `json:"server_architecture"`
	PHPVersion             string `json:"php_version"`
	PHPPostMaxSize         int64  `json:"php_post_max_size"`
	PHPMaxExecutionTime    int64  `json:"php_max_execution_time"`
	PHPMaxInputVars        int64  `json:"php_max_input_vars"`
	CurlVersion            string `json:"curl_version"`
	SuhosinInstalled       bool   `json:"suhosin_installed"`
	MaxUploadSize          int64  `json:"max_upload_size"`
	MySQLVersion           string `json:"mysql_version"`
	MySQLVersionString     string `json:"mysql_version_string"`
	DefaultTimezone        string `json:"default_timezone"`
	FsockopenOrCurlEnabled bool   `json:"fsockopen_or_curl_enabled"`
	SOAPClientEnabled      bool   `json:"soapclient_enabled"`
	DOMDocumentEnabled     bool   `json:"domdocument_enabled"`
	GzipEnabled            bool   `json:"gzip_enabled"`
	MbstringEnabled        bool   `json:"mbstring_enabled"`
	RemotePostSuccessful   bool   `json:"remote_post_successful"`
	RemotePostResponse     string `json:"remote_post_response"`
	RemoteGetSuccessful    bool   `json:"remote_get_successful"`
	RemoteGetResponse      string `json:"remote_get_response"`
	Extensions
}

// DatabaseStatus describes the database. Its tables are keyed by "woocommerce" or "other", and then by name.
type DatabaseStatus struct {
	WCDatabaseVersion    string                            `json:"wc_database_version"`
	DatabasePrefix       string                            `json:"database_prefix"`
	MaxMindGeoIPDatabase string                            `json:"maxmind_geoip_database"`
	DatabaseTables       map[string]map[string]TableStatus `json:"database_tables"`
	Extensions
}

// TableStatus describes a table. Sizes are in megabytes.
type TableStatus struct {
	Data   Decimal `json:"data"`
	Index  Decimal `json:"index"`
	Engine string  `json:"engine"`
}

// PluginStatus describes a plugin.
type PluginStatus struct {
	Plugin           string `json:"plugin"`
	Name             string `json:"name"`
	Version          string `json:"version"`
	VersionLatest    string `json:"version_latest"`
	URL              string `json:"url"`
	AuthorName       string `json:"author_name"`
	AuthorURL        string `json:"author_url"`
	NetworkActivated bool   `json:"network_activated"`
	Extensions
}

// ThemeStatus describes the active theme.
type ThemeStatus struct {
	Name                  string             `json:"name"`
	Version               string             `json:"version"`
	VersionLatest         string             `json:"version_latest"`
	AuthorURL             string             `json:"author_url"`
	IsChildTheme          bool               `json:"is_child_theme"`
	IsBlockTheme          bool               `json:"is_block_theme"`
	HasWooCommerceSupport bool               `json:"has_woocommerce_support"`
	HasWooCommerceFile    bool               `json:"has_woocommerce_file"`
	HasOutdatedTemplates  bool               `json:"has_outdated_templates"`
	Overrides             []TemplateOverride `json:"overrides"`
	ParentName            string             `json:"parent_name"`
	ParentVersion         string             `json:"parent_version"`
	ParentAuthorURL       string             `json:"parent_author_url"`
	Extensions
}

// TemplateOverride is a template of WooCommerce that the theme replaces.
type TemplateOverride struct {
	File        string `json:"file"`
	Version     string `json:"version"`
	CoreVersion string `json:"core_version"`
}

// SettingsStatus holds the main settings. HPOS is the storage of orders in tables of their own.
type SettingsStatus struct {
	APIEnabled                  bool              `json:"api_enabled"`
	ForceSSL                    bool              `json:"force_ssl"`
	Currency                    string            `json:"currency"`
	CurrencySymbol              string            `json:"currency_symbol"`
	CurrencyPosition            string            `json:"currency_position"`
	ThousandSeparator           string            `json:"thousand_separator"`
	DecimalSeparator            string            `json:"decimal_separator"`
	NumberOfDecimals            int64             `json:"number_of_decimals"`
	GeolocationEnabled          bool              `json:"geolocation_enabled"`
	Taxonomies                  map[string]string `json:"taxonomies"`
	ProductVisibilityTerms      map[string]string `json:"product_visibility_terms"`
	WooCommerceComConnected     string            `json:"woocommerce_com_connected"`
	EnforceApprovedDownloadDirs bool              `json:"enforce_approved_download_dirs"`
	HPOSEnabled                 bool              `json:"HPOS_enabled"`
	OrderDatastore              string            `json:"order_datastore"`
	HPOSSyncEnabled             bool              `json:"HPOS_sync_enabled"`
	EnabledFeatures             []string          `json:"enabled_features"`
	Extensions
}

// SecurityStatus says whether the shop uses https and hides PHP's errors.
type SecurityStatus struct {
	SecureConnection bool `json:"secure_connection"`
	HideErrors       bool `json:"hide_errors"`
	Extensions
}

// PageStatus describes a page that the shop needs, such as its cart.
type PageStatus struct {
	PageName          string `json:"page_name"`
	PageID            int64  `json:"page_id"`
	PageSet           bool   `json:"page_set"`
	PageExists        bool   `json:"page_exists"`
	PageVisible       bool   `json:"page_visible"`
	Shortcode         string `json:"shortcode"`
	Block             string `json:"block"`
	ShortcodeRequired bool   `json:"shortcode_required"`
	ShortcodePresent  bool   `json:"shortcode_present"`
	BlockPresent      bool   `json:"block_present"`
	BlockRequired     bool   `json:"block_required"`
	Extensions
}

// PostTypeCount is how many posts are of one type.
type PostTypeCount struct {
	Type  string `json:"type"`
	Count int    `json:"count"`
}

// LoggingStatus describes the shop's log.
type LoggingStatus struct {
	LoggingEnabled      bool   `json:"logging_enabled"`
	DefaultHandler      string `json:"default_handler"`
	RetentionPeriodDays int64  `json:"retention_period_days"`
	LevelThreshold      string `json:"level_threshold"`
	LogDirectorySize    string `json:"log_directory_size"`
	Extensions
}
