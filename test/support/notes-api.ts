const note = { $ref: '#/definitions/Note' };
const id = { name: 'id', in: 'path', required: true, type: 'integer', description: 'The number of the note' };
const body = { name: 'body', in: 'body', required: true, schema: note };
const responses = { 200: { description: 'Done', schema: note } };

/** A small API for Swagger UI to show. It is in OpenAPI 2, which every version reads. */
export const NOTES_API = {
  swagger: '2.0',
  info: { title: 'Notes', version: '1.0.0', description: 'Keeps short notes.' },
  basePath: '/api',
  schemes: ['http', 'https'],
  consumes: ['application/json'],
  produces: ['application/json', 'text/plain'],
  securityDefinitions: { key: { type: 'apiKey', name: 'X-Key', in: 'header' }, login: { type: 'basic' } },
  tags: [
    { name: 'notes', description: 'What is kept' },
    { name: 'people', description: 'Who keeps it' },
  ],
  paths: {
    '/notes': {
      get: {
        tags: ['notes'],
        operationId: 'listNotes',
        summary: 'List the notes',
        parameters: [
          { name: 'search', in: 'query', type: 'string', description: 'Words to look for' },
          { name: 'state', in: 'query', type: 'string', enum: ['open', 'closed'] },
        ],
        responses,
      },
      post: {
        tags: ['notes'],
        operationId: 'addNote',
        summary: 'Add a note',
        parameters: [body],
        security: [{ key: [] }],
        responses,
      },
    },
    '/notes/{id}': {
      get: { tags: ['notes'], operationId: 'readNote', summary: 'Read a note', parameters: [id], responses },
      delete: {
        tags: ['notes'],
        operationId: 'deleteNote',
        summary: 'Delete a note',
        parameters: [id],
        security: [{ login: [] }],
        responses,
      },
    },
    '/people': { get: { tags: ['people'], operationId: 'listPeople', summary: 'List the people', responses } },
  },
  definitions: {
    Note: { type: 'object', properties: { title: { type: 'string' }, text: { type: 'string' } } },
    Person: { type: 'object', properties: { name: { type: 'string' } } },
  },
};
