package ssagen

// InitConfig prepares no back end.
func InitConfig() {}
