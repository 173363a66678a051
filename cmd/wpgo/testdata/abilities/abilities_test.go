package wp

import (
	"testing"

	"github.com/wordpress/wordpress"
)

func TestAbilitiesRoundTrip(t *testing.T) {
	abilities := connect(t, wordpress.BootstrapFromEnv()).Abilities
	equal(t, "unset", must(abilities.AcmeAdd(t.Context(), AcmeAddInput{Numbers: []int64{1, 2}}))(t).Sum, 103)
	equal(t, "zero", must(abilities.AcmeAdd(t.Context(), AcmeAddInput{Numbers: []int64{1, 2}, Start: new(int64(0))}))(t).Sum, 3)
	equal(t, "read-only", must(abilities.CoreGetSiteInfo(t.Context(), CoreGetSiteInfoInput{}))(t).Charset, "UTF-8")
}
