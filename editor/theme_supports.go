package editor

import (
	"bytes"
	"encoding/json"
	"reflect"
)

// ThemeSupports lists the features that a theme declares with add_theme_support.
type ThemeSupports struct {
	AlignWide                        bool `json:"align-wide"`
	AutomaticFeedLinks               bool `json:"automatic-feed-links"`
	BlockTemplates                   bool `json:"block-templates"`
	BlockTemplateParts               bool `json:"block-template-parts"`
	CustomizeSelectiveRefreshWidgets bool `json:"customize-selective-refresh-widgets"`
	DarkEditorStyle                  bool `json:"dark-editor-style"`
	DisableCustomColors              bool `json:"disable-custom-colors"`
	DisableCustomFontSizes           bool `json:"disable-custom-font-sizes"`
	DisableCustomGradients           bool `json:"disable-custom-gradients"`
	DisableLayoutStyles              bool `json:"disable-layout-styles"`
	EditorStyles                     bool `json:"editor-styles"`
	ResponsiveEmbeds                 bool `json:"responsive-embeds"`
	TitleTag                         bool `json:"title-tag"`
	WPBlockStyles                    bool `json:"wp-block-styles"`

	CustomBackground      Feature[CustomBackground] `json:"custom-background"`
	CustomHeader          Feature[CustomHeader]     `json:"custom-header"`
	CustomLogo            Feature[CustomLogo]       `json:"custom-logo"`
	EditorColorPalette    Feature[[]ColorPreset]    `json:"editor-color-palette"`
	EditorFontSizes       Feature[[]FontSizePreset] `json:"editor-font-sizes"`
	EditorGradientPresets Feature[[]GradientPreset] `json:"editor-gradient-presets"`
	EditorSpacingSizes    Feature[[]SpacingPreset]  `json:"editor-spacing-sizes"`
	// HTML5 names the pieces of core markup that are written as HTML5, such as "gallery".
	HTML5 Feature[[]string] `json:"html5"`
	// PostThumbnails names the post types with featured images. Enabled without any means all of them.
	PostThumbnails Feature[[]string] `json:"post-thumbnails"`
	// Formats names the post formats, "standard" included.
	Formats []string `json:"formats"`

	// Extra holds the features that plugins register.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Feature is a theme feature that WordPress sends as false, as true, or as its options.
type Feature[T any] struct {
	Enabled bool
	// Options is zero when the theme gave none.
	Options T
}

// UnmarshalJSON reads a boolean or the options.
func (f *Feature[T]) UnmarshalJSON(data []byte) error {
	switch text := string(bytes.TrimSpace(data)); text {
	case "true", "false", "null":
		*f = Feature[T]{Enabled: text == "true"}
		return nil
	}
	*f = Feature[T]{Enabled: true}
	return decodeNested(data, &f.Options)
}

// MarshalJSON writes the feature as WordPress does.
func (f Feature[T]) MarshalJSON() ([]byte, error) {
	if !f.Enabled || reflect.ValueOf(&f.Options).Elem().IsZero() {
		return json.Marshal(f.Enabled)
	}
	return json.Marshal(f.Options)
}

// CustomBackground is the background that a theme starts with.
type CustomBackground struct {
	DefaultImage      string `json:"default-image"`
	DefaultPreset     string `json:"default-preset"`
	DefaultPositionX  string `json:"default-position-x"`
	DefaultPositionY  string `json:"default-position-y"`
	DefaultSize       string `json:"default-size"`
	DefaultRepeat     string `json:"default-repeat"`
	DefaultAttachment string `json:"default-attachment"`
	DefaultColor      string `json:"default-color"`
}

// CustomHeader describes the header image that a theme takes. Sizes are in pixels.
type CustomHeader struct {
	DefaultImage     string `json:"default-image"`
	RandomDefault    bool   `json:"random-default"`
	Width            int    `json:"width"`
	Height           int    `json:"height"`
	FlexWidth        bool   `json:"flex-width"`
	FlexHeight       bool   `json:"flex-height"`
	DefaultTextColor string `json:"default-text-color"`
	HeaderText       bool   `json:"header-text"`
	Uploads          bool   `json:"uploads"`
	Video            bool   `json:"video"`
}

// CustomLogo describes the logo that a theme takes. Sizes are in pixels.
type CustomLogo struct {
	Width      int  `json:"width"`
	Height     int  `json:"height"`
	FlexWidth  bool `json:"flex-width"`
	FlexHeight bool `json:"flex-height"`
	// HeaderText names the CSS classes of the text that the logo can replace.
	HeaderText         Strings `json:"header-text"`
	UnlinkHomepageLogo bool    `json:"unlink-homepage-logo"`
}

// ColorPreset is a colour that the editor offers.
type ColorPreset struct {
	Name  string `json:"name"`
	Slug  string `json:"slug"`
	Color string `json:"color"`
}

// FontSizePreset is a font size that the editor offers.
type FontSizePreset struct {
	Name string  `json:"name"`
	Slug string  `json:"slug"`
	Size float64 `json:"size"`
}

// GradientPreset is a gradient that the editor offers.
type GradientPreset struct {
	Name     string `json:"name"`
	Slug     string `json:"slug"`
	Gradient string `json:"gradient"`
}

// SpacingPreset is a margin or padding that the editor offers.
type SpacingPreset struct {
	Name string `json:"name"`
	Slug string `json:"slug"`
	Size string `json:"size"` // a CSS length
}
