package wordpress

type peopleServices struct{}

func (s *peopleServices) bind(*WordpressClient) {}
