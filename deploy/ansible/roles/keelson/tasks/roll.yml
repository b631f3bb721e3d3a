- name: Prepare
  ansible.builtin.import_tasks: prepare.yml

- name: Refuse a host that has no node
  ansible.builtin.assert: {that: not keelson_is_new, fail_msg: This host has no node yet. Run install.yml., quiet: true}

- name: Restart the node
  when: keelson_restart | bool or not keelson_is_current
  block:
    - name: Fetch what it needs
      ansible.builtin.import_tasks: stage.yml

    - name: Take it out of service
      when: keelson_host.is_running
      environment: "{{ keelson_client }}"
      delegate_to: localhost
      become: false
      block:
        - name: Drain it, if it is safe to stop
          ansible.builtin.command:
            argv: "{{ [keelson_command, 'node', 'drain', keelson_node_id] + (['--force'] if keelson_force | bool else []) }}"
          changed_when: true

        # Draining a node that an earlier run has left drained checks nothing.
        - name: Make sure that it still is
          ansible.builtin.command:
            argv: ["{{ keelson_command }}", node, safe-to-stop, "{{ keelson_node_id }}"]
          when: not keelson_force | bool
          changed_when: false

    - name: Note that it is in the middle of a change
      ansible.builtin.copy: {content: unfinished, dest: "{{ keelson_stamp_file }}", mode: "0644"}

    - name: Change it
      ansible.builtin.import_tasks: apply.yml

    - name: Give it its keys
      ansible.builtin.import_tasks: keys.yml

    - name: Start it
      ansible.builtin.systemd: {name: keelson, state: started}

    - name: Wait for health
      ansible.builtin.import_tasks: health.yml

    - name: Return it to service
      ansible.builtin.command:
        argv: ["{{ keelson_command }}", node, undrain, "{{ keelson_node_id }}"]
      environment: "{{ keelson_client }}"
      delegate_to: localhost
      become: false
      changed_when: true

    - name: Note what it runs
      ansible.builtin.copy: {content: "{{ keelson_stamp }}", dest: "{{ keelson_stamp_file }}", mode: "0644"}
