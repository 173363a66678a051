package wordpress

import (
	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/users"
)

type peopleServices struct {
	// Media serves the media library, with uploads and downloads.
	Media *media.Service
	// Users serves accounts, the caller's own included.
	Users *users.Service
	// AppPasswords serves users' application passwords.
	AppPasswords *users.AppPasswordService
	// Comments serves comments, pingbacks and notes.
	Comments *comments.Service
}

func (s *peopleServices) bind(c *WordpressClient) {
	s.Media, s.Comments = media.New(c), comments.New(c)
	s.Users, s.AppPasswords = users.New(c), users.NewAppPasswords(c)
}
