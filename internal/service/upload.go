package service

import "strings"

var firewalled = strings.NewReplacer(`'`, "", `"`, "", ";", "", "=", "")

// UploadName drops the characters for which ModSecurity's Core Rule Set refuses a file. WordPress
// would drop them too, so the file is stored under the same name.
func UploadName(name string) string { return firewalled.Replace(name) }
