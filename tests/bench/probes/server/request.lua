wrk.method = "POST"
wrk.body = '{"lines":[{"name":"tea","count":2,"cents":350},{"name":"bread","count":1,"cents":420}]}'
