// Starts Swagger UI, without the validator badge that would send the document's address to swagger.io.

SwaggerUIBundle({ url: "openapi.json", dom_id: "main", deepLinking: true, validatorUrl: null });
